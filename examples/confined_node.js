// The JavaScript side of confined_node.c. The host's first frame names its functions and holds the
// program, which is run as the body of an async function with `host` and `require` in scope:
//
//     console.log(await host.add(2, 3));
//
// This file is a convenience, not a defence: the program can write to the channel itself.
'use strict';
const net = require('net');

const channel = new net.Socket({ fd: Number(process.env.EXECWORLD_CONTROL_FD) });
const pending = new Map();
let nextId = 1;
let started = false;
let input = Buffer.alloc(0);

function send(message) {
  const payload = Buffer.from(JSON.stringify(message));
  const header = Buffer.alloc(4);
  header.writeUInt32BE(payload.length);
  channel.write(Buffer.concat([header, payload]));
}

// The channel keeps node alive only while a reply is due, so the program ends as any other does.
function holdWhilePending() {
  if (pending.size > 0) channel.ref();
  else channel.unref();
}

function call(name, args) {
  return new Promise((resolve, reject) => {
    const id = nextId++;
    send({ id, call: name, args });
    pending.set(id, { resolve, reject });
    holdWhilePending();
  });
}

function start({ functions, source }) {
  const host = Object.fromEntries(functions.map((name) => [name, (...args) => call(name, args)]));
  const AsyncFunction = (async () => {}).constructor;
  started = true;
  new AsyncFunction('host', 'require', source)(host, require);
}

function settle({ id, result, error }) {
  const promise = pending.get(id);
  pending.delete(id);
  if (error === undefined) promise?.resolve(result);
  else promise?.reject(new Error(error));
}

channel.on('data', (bytes) => {
  input = Buffer.concat([input, bytes]);
  while (input.length >= 4 && input.length >= 4 + input.readUInt32BE()) {
    const end = 4 + input.readUInt32BE();
    const message = JSON.parse(input.subarray(4, end));
    input = input.subarray(end);
    if (started) settle(message);
    else start(message);
    holdWhilePending();
  }
});
