// A server that says whatever it is told to. The path of an fs.mkdir is its next answer: the body
// as it is, or on a flow, some bytes, a newline and the trailer. "RESET" resets the stream.
'use strict';
const http2 = require('node:http2');
const { Duplex } = require('node:stream');

const place = '/';
const info = {
  os: 'linux', arch: 'any', cwd: place, home: place, temp: place, sandbox_temp: place,
  shell: '/bin/sh', policy: { mode: 'full', workspace: place },
};
const ok = (result) => JSON.stringify({ code: 'ok', effect: 'done', result }) + '\n';
let next = null;

function answer(stream, path, request) {
  const body = next ?? ok();
  next = path === '/fs.mkdir' ? decodeURIComponent(JSON.parse(request).args.path) : null;
  if (body === 'RESET') return stream.close(http2.constants.NGHTTP2_INTERNAL_ERROR);
  if (path !== '/stream.flow') {
    stream.respond();
    return stream.end(body);
  }
  const [bytes, outcome] = body.split('\n');
  stream.respond({}, { waitForTrailers: Boolean(outcome) });
  stream.on('wantTrailers', () => stream.sendTrailers({ outcome }));
  stream.end(bytes);
}

const server = http2.createServer();
server.on('stream', (stream, headers) => {
  let request = '';
  stream.on('error', () => {});
  stream.on('data', (data) => { request += data; });
  if (headers[':path'] !== '/session')
    return stream.on('end', () => answer(stream, headers[':path'], request));
  stream.respond();
  const extra = JSON.parse(process.env.PUPPET_WELCOME ?? '{}');
  stream.write(process.argv[2] ?? ok({ max_message_bytes: 65536, info, ...extra }));
});
process.stdin.on('end', () => process.exit());
process.stdout.write('execworld-wire 1\n');
server.emit('connection', Duplex.from({ readable: process.stdin, writable: process.stdout }));
