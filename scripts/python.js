// Runs the project's Python, and installs it first if need be: `node scripts/python.js file.py`.
import { run } from './lib/project.js';
import { pythonProgram } from './lib/python.js';

run([pythonProgram(), ...process.argv.slice(2)], { cwd: process.cwd() });
