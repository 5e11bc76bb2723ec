#!/usr/bin/env node
// Starts the belljar of this system, and ends as it does.
'use strict';
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { join } = require('node:path');

const windows = process.platform === 'win32';
const system = `${windows ? 'windows' : process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
const program = join(__dirname, system, windows ? 'belljar.exe' : 'belljar');

const child = spawn(program, process.argv.slice(2), { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  // A Windows console tells the child itself, and kill() there would end it before it has cleaned up.
  process.on(signal, () => windows || child.kill(signal));
}
child.on('error', (error) => {
  const cause = error.code === 'ENOENT' ? `this package has no build for ${system}` : error.message;
  console.error(`belljar: ${cause}; install a release's archive, or build belljar from its source`);
  process.exit(2);
});
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
