
// On SIGURG, the clock jumps towards the timer that is due next.
const LONGEST_WAIT = 60_000; // milliseconds
const LONGEST_JUMP = 2_000;
const timers = new Map(); // for each, when it was last set, and how much had been skipped by then
let skipped = 0;
let pruneAt = 1024;

function prune() {
  for (const timer of timers.keys()) if (timer._destroyed) timers.delete(timer);
  pruneAt = 1024 + 2 * timers.size;
}

function skip() {
  // A timer may be a child's time limit, and the child's own sleep cannot be skipped.
  if (process.getActiveResourcesInfo?.().includes("ProcessWrap")) return;
  const present = setTimeout(() => {}, 1);
  const loopTime = present._idleStart;
  clearTimeout(present);
  prune();
  let next;
  let wait = LONGEST_WAIT;
  for (const [timer, noted] of timers) {
    if (noted.start !== timer._idleStart) Object.assign(noted, { start: timer._idleStart, skipped });
    const left = timer._idleStart + timer._idleTimeout - loopTime - (skipped - noted.skipped);
    if (timer.hasRef() && left < wait) [next, wait] = [timer, left];
  }
  if (!next) return;
  const jump = Math.min(Math.max(wait, 0), LONGEST_JUMP);
  skipped += jump;
  OFFSET += jump / 1000;
  if (jump < wait) return;
  const length = next._idleTimeout;
  next._idleTimeout = 1;
  next.refresh();
  next._idleTimeout = length;
  timers.set(next, { start: next._idleStart, skipped: skipped - length }); // none of it is left
}

if (require("worker_threads").isMainThread) {
  const init = (_id, type, _cause, timer) => {
    if (type === "Timeout" && timers.set(timer, {}).size > pruneAt) prune();
  };
  require("async_hooks").createHook({ init }).enable();
  const uptime = require("perf_hooks").performance;
  const systemUptime = uptime.now.bind(uptime);
  uptime.now = () => systemUptime() + skipped;
  process.on("SIGURG", skip);
}
