// Node's file system. It is asked for when a path is used and is never imported, so that a bundler
// for browsers finds nothing of Node here.
import { fault } from '../errors.js';

export interface Stats {
  size: number;
  mode: number;
  ctimeMs: number;
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

export interface FileHandle {
  read(
    into: Uint8Array,
    offset: number,
    length: number,
    position: number | null,
  ): Promise<{ bytesRead: number }>;
  write(bytes: Uint8Array, offset: number): Promise<{ bytesWritten: number }>;
  chmod(mode: number): Promise<void>;
  stat(): Promise<Stats>;
  stat(options: { bigint: true }): Promise<{ ino: bigint }>;
  sync(): Promise<void>;
  close(): Promise<void>;
}

/** The parts of Node's modules that are used here. */
interface Modules {
  'fs/promises': {
    open(path: string, flags: 'r' | 'wx', mode?: number): Promise<FileHandle>;
    stat(path: string): Promise<Stats>;
    stat(path: string, options: { bigint: true }): Promise<{ ino: bigint }>;
    lstat(path: string): Promise<Stats>;
    readlink(path: string): Promise<string>;
    realpath(path: string): Promise<string>;
    readdir(path: string): Promise<string[]>;
    mkdir(path: string, options?: { recursive?: boolean; mode?: number }): Promise<unknown>;
    chmod(path: string, mode: number): Promise<void>;
    rename(from: string, to: string): Promise<void>;
    unlink(path: string): Promise<void>;
    rmdir(path: string): Promise<void>;
    rm(path: string, options: { recursive: true; force: true }): Promise<void>;
  };
  path: {
    sep: string;
    join(...parts: string[]): string;
    resolve(...parts: string[]): string;
    dirname(path: string): string;
    basename(path: string): string;
    extname(path: string): string;
  };
  crypto: { hash(algorithm: 'sha1', text: string): string };
  url: { fileURLToPath(url: string): string };
}

interface Process {
  versions?: { node?: string };
  getBuiltinModule?<Name extends keyof Modules>(name: Name): Modules[Name];
}

function hostProcess(): Process | undefined {
  return (globalThis as { process?: Process }).process;
}

export function isNode(): boolean {
  return hostProcess()?.versions?.node !== undefined;
}

export function builtin<Name extends keyof Modules>(name: Name): Modules[Name] {
  return (
    hostProcess()?.getBuiltinModule?.(name) ?? fault('ARGUMENT', 'a path needs Node 20.16 or later')
  );
}

export const fs = (): Modules['fs/promises'] => builtin('fs/promises');
export const paths = (): Modules['path'] => builtin('path');

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as { code?: string } | undefined)?.code ?? '');
}

/** Gives undefined where `work` fails because there is no such file. */
export function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  });
}
