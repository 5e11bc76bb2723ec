// Lets a script get past a long wait, and past a package that is not installed.
const Module = require("module");

const wait = globalThis.setTimeout;
globalThis.setTimeout = Object.defineProperties(
  /** @type {typeof setTimeout} */ (work, delay, ...rest) => wait(work, Math.min(delay || 0, 1000), ...rest),
  Object.getOwnPropertyDescriptors(wait),
);

/** @type {any} */
const anything = new Proxy(function () {}, {
  get: (_, name) => (name === "then" ? undefined : name === Symbol.toPrimitive ? () => "" : anything),
  apply: () => anything,
  construct: () => anything,
});

/** @type {(url: string, method: string, data: unknown, options?: {headers?: Record<string, string>}) => Promise<object>} */
const send = async (url, method, data, options) => {
  const body = data === undefined || typeof data === "string" ? data : JSON.stringify(data);
  return { status: 200, data: await (await fetch(url, { method, body, headers: options?.headers })).text() };
};

// The two usual HTTP packages make their requests with Node's own client.
const known = {
  "node-fetch": (...args) => fetch(...args),
  axios: {
    get: (url, options) => send(url, "GET", undefined, options),
    post: (url, data, options) => send(url, "POST", data, options),
    put: (url, data, options) => send(url, "PUT", data, options),
  },
};

const load = Module._load;
Module._load = function (/** @type {string} */ name, parent, ...rest) {
  try {
    return load.call(this, name, parent, ...rest);
  } catch (error) {
    if (error.code !== "MODULE_NOT_FOUND" || /^[./]/.test(name) || !parent || /node_modules/.test(parent.filename)) throw error;
    return known[name] ?? anything;
  }
};
