// The calls that start the core, report its failures and look after its memory.

/** @type {import('./rows.js').Calls} */
export const CALLS = {
  start: { takes: { firstSerial: 'count' }, call: 'host_start(first_serial)' },
  next_serial: { gives: 'count', call: 'td_node_next_serial()' },
  slots_address: { gives: 'address', call: 'wire_slots' },
  scratch_address: { gives: 'address', call: 'wire_scratch' },
  last_status: { gives: 'Status', call: 'wire_last_status()' },
  last_message: { gives: 'address', call: 'td_error_message()' },

  memory_stats: {
    gives: {
      struct: 'td_stats',
      fields: {
        liveBytes: 'count',
        peakLiveBytes: 'count',
        linearBytes: 'count',
        liveNodes: 'count',
      },
    },
  },
  node_count: { gives: 'count', call: 'td_memory_stats().live_nodes' },
  memory_reset_peak: {},
  memory_cap: { takes: { maxBytes: 'bytes' }, canFail: true },
  memory_reserve: { takes: { bytes: 'bytes' }, canFail: true },
  memory_add_page: { gives: 'flag' },
  memory_use_long_steps: {},
  memory_next_block: {
    note: 'The block after `cursor`, or the first one after 0. Past the last, `cursor` comes back 0.',
    takes: { cursor: 'address' },
    gives: {
      struct: 'host_block',
      fields: {
        cursor: 'address',
        id: ['count', 'out.info.id'],
        offset: ['count', 'out.info.offset'],
        bytes: ['count', 'out.info.bytes'],
        isMetadata: ['flag', 'out.info.is_metadata'],
        isLent: ['flag', 'out.info.is_lent'],
      },
    },
    call: 'host_next_block(cursor)',
  },

  loan_begin: { takes: { node: 'node', reserveBytes: 'bytes' }, gives: 'node', canFail: true },
  loan_end: {
    note: 'Says whether that was the last loan.',
    takes: { loan: 'node' },
    gives: 'flag',
  },
  mark_atoms: {
    note: 'Sets a bit in the scratch block for each atom in use, from `first` on, and counts the uses.',
    takes: { first: 'count' },
    gives: 'count',
    call: 'host_mark_atoms(first)',
  },
};
