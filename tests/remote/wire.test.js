// A client that knows only docs/wire-protocol.md and Node's own http2 module.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http2 = require('node:http2');
const os = require('node:os');
const path = require('node:path');
const { Duplex } = require('node:stream');
const { test } = require('node:test');

async function readLine(stream) {
  for (let line = ''; ;) {
    const byte = stream.read(1);
    if (byte === null) await once(stream, 'readable');
    else if (byte[0] === 10) return line;
    else line += byte;
  }
}

async function readAll(stream) {
  const chunks = [];
  stream.on('data', (chunk) => chunks.push(chunk));
  await once(stream, 'end');
  return Buffer.concat(chunks);
}

function message(args, content) {
  const head = JSON.stringify({ args, content: content?.length }) + '\n';
  return Buffer.concat([Buffer.from(head), content ?? Buffer.alloc(0)]);
}

async function answerOf(stream) {
  const body = await readAll(stream);
  const end = body.indexOf(10);
  const head = JSON.parse(body.subarray(0, end));
  assert.equal(body.length - end - 1, head.content ?? 0);
  return { ...head, bytes: body.subarray(end + 1) };
}

async function connect(t, hello = { version: 1 }) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'ew-wire-'));
  const server = spawn(process.env.EWT_EXECWORLD, ['serve'], { cwd });
  const errors = readAll(server.stderr);
  const exit = once(server, 'exit').then(([status]) => status);
  const leave = () => {
    server.stdin.destroy();
    return exit;
  };
  t.after(async () => {
    await leave();
    fs.rmSync(cwd, { recursive: true });
    assert.match(String(await errors), /^(execworld: .*\n)?$/);
  });
  while (await readLine(server.stdout) !== 'execworld-wire 1');

  const link = http2.connect('http://execworld', {
    createConnection: () => Duplex.from({ readable: server.stdout, writable: server.stdin }),
  });
  link.on('error', () => {});
  const open = (op, handle) => link.request({ ':method': 'POST', ':path': `/${op}`, handle });
  const send = (op, body, handle) => answerOf(open(op, handle).end(body));
  const session = open('session').on('error', () => {});
  session.write(message(hello));
  return {
    cwd, exit, leave, open, send, session,
    welcome: JSON.parse(await readLine(session)),
    call: (op, args, handle, content) => send(op, message(args, content), handle),
    notice: (notice) => session.write(JSON.stringify(notice) + '\n'),
  };
}

test('a command runs as the page describes', async (t) => {
  const world = await connect(t);
  assert.equal(world.welcome.result.info.cwd, fs.realpathSync(world.cwd));
  const { handles } = await world.call('process.spawn', {
    argv: ['sh', '-c', 'cat; echo 100%25 %FF >&2; exit 3'], stdin_mode: 'stream', stdout_mode: 'stream',
  });
  const every = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  assert.equal((await world.call('stream.write', {}, handles.stdin, every)).result.bytes, 256);
  assert.equal((await world.call('stream.end', undefined, handles.stdin)).code, 'ok');

  const flow = world.open('stream.flow', handles.stdout).end();
  const [bytes, [trailers]] = await Promise.all([readAll(flow), once(flow, 'trailers')]);
  assert.deepEqual(bytes, every);
  assert.equal(JSON.parse(trailers.outcome).code, 'ok');

  const { result } = await world.call('process.wait', { event: 'quiescent' }, handles.process);
  assert.deepEqual([result.exit_code, result.quiescent], [3, true]);
  const stderr = await world.call('process.output', { channel: 'stderr' }, handles.process);
  assert.equal(stderr.bytes.toString('latin1'), '100% \xff\n');
  assert.equal((await world.call('world.shutdown')).code, 'ok');
  assert.equal(await world.leave(), 0);
});

test('names are percent-encoded and content is raw', async (t) => {
  const world = await connect(t);
  await world.call('fs.write', { path: '%C3%A9%0A%25' }, undefined, Buffer.from('a\n\0b'));
  assert.equal(fs.readFileSync(path.join(world.cwd, 'é\n%'), 'utf8'), 'a\n\0b');
  const [entry] = (await world.call('fs.list', { path: '.' })).result.entries;
  assert.deepEqual([entry.name, entry.type, entry.bytes], ['%C3%A9%0A%25', 'file', 4]);
  const { handles } = await world.call('fs.open_read', { path: entry.name, binary: true });
  assert.equal(String((await world.call('stream.read', {}, handles.stream)).bytes), 'a\n\0b');
  const missing = await world.call('fs.read', { path: 'missing' });
  assert.deepEqual([missing.code, missing.errno_name, missing.effect], ['not_found', 'ENOENT', undefined]);
});

test('notices cancel, close and abandon', async (t) => {
  const world = await connect(t);
  const spawning = world.open('process.spawn').end(message({ argv: ['sleep', '20'], control: true }));
  const { handles } = await answerOf(spawning);
  const waiting = world.open('process.wait', handles.process).end(message());
  world.notice({ cancel: waiting.id, reason: 'timed_out' });
  assert.equal((await answerOf(waiting)).code, 'timed_out');

  const reading = world.call('stream.read', {}, handles.control);
  world.notice({ close: handles.control });
  assert.equal((await reading).code, 'closed');
  const ending = world.call('process.wait', {}, handles.process);
  world.notice({ abandon: spawning.id });
  assert.equal((await ending).code, 'closed');
});

test('a malformed or oversized request is refused and has no effect', async (t) => {
  const world = await connect(t, { version: 1, max_message_bytes: 65536 });
  const bodies = [
    '', 'not json\n', '[]\n', '{"args":{"path":"a"}}', '{"args":7}\n', '{"args":{"path":7}}\n',
    '{"args":{"path":"a%00"}}\n', '{"args":{"path":"a%"}}\n', '{"args":{"path":"a","mode":-1}}\n',
    '{"args":{"path":"a"},"content":2}\nx', '{"args":{"path":"a"},"content":1}\nxy',
    '{"args":{"path":"a"},"content":"1"}\nx', message({ path: 'a' }, Buffer.alloc(65536)),
    message({ path: 'a', text: 'x'.repeat(65536) }),
    message({ path: 'a', policy: { roots: Array(1024).fill('') } }),
  ];
  for (const body of bodies)
    assert.equal((await world.send('fs.write', body)).code, 'protocol', String(body).slice(0, 60));
  assert.equal((await world.call('fs.write', { path: 'a', stricter: true })).code, 'unsupported');
  assert.equal((await world.call('fs.shred', { path: 'a' })).code, 'unsupported');
  for (const name of ['local.open', 'remote.open', 'delayed.open', 'shell.open'])
    assert.equal((await world.call(name, {})).code, 'unsupported', name);
  assert.equal((await world.call('fs.write', {})).code, 'invalid');
  assert.equal((await world.call('process.wait', {}, 99)).code, 'closed');
  assert.equal((await world.call('session', { version: 1 })).code, 'protocol');
  const { handles } = await world.call('fs.watch', { path: '.' });
  assert.equal((await world.call('process.terminate', {}, handles.watch)).code, 'invalid');
  assert.deepEqual(fs.readdirSync(world.cwd), []);
});

test('a file is not published after a write to it was reset', async (t) => {
  const world = await connect(t);
  const { handles } = await world.call('fs.open_write', { path: 'a' });
  const writing = world.open('stream.write', handles.stream).on('error', () => {});
  writing.write('{"content":2}\nx');
  const ending = world.call('stream.end', undefined, handles.stream);
  await world.call('fs.stat', { path: '.' });
  writing.destroy(new Error('given up'));
  assert.equal((await ending).code, 'closed');
  assert.equal(fs.existsSync(path.join(world.cwd, 'a')), false);
});

test('a read loses no bytes under the lowest message limit', async (t) => {
  const world = await connect(t, { version: 1, max_message_bytes: 65536 });
  fs.writeFileSync(path.join(world.cwd, 'a'), Buffer.alloc(65536));
  const { handles } = await world.call('fs.open_read', { path: 'a', binary: true });
  assert.equal((await world.call('stream.read', {}, handles.stream)).bytes.length, 64512);
  assert.equal((await world.call('stream.read', {}, handles.stream)).bytes.length, 1024);
});

test('a version that was not offered opens no world', async (t) => {
  const world = await connect(t, { version: 2 });
  assert.equal(world.welcome.code, 'unsupported');
  assert.equal((await world.call('fs.stat', { path: '.' })).code, 'protocol');
});

test('a line that is no notice ends the session and its processes', async (t) => {
  const world = await connect(t);
  const { result } = await world.call('process.spawn', { argv: ['sleep', '20'] });
  world.notice({ explode: 1 });
  assert.equal(await world.exit, 1);
  assert.equal(fs.existsSync(`/proc/${result.pid}`), false);
});
