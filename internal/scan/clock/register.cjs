"use strict";
let OFFSET = 0; // seconds
const System = Date;
const systemNow = System.now;
const now = () => systemNow() + Math.round(OFFSET * 1000);

System.now = new Proxy(systemNow, { apply: now });
globalThis.Date = System.prototype.constructor = new Proxy(System, {
  apply: () => new System(now()).toString(),
  construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
});

if (globalThis.performance) {
  Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + OFFSET * 1000 });
}

if (globalThis.Intl) {
  const formats = Intl.DateTimeFormat.prototype;
  const format = Object.getOwnPropertyDescriptor(formats, "format").get;
  Object.defineProperty(formats, "format", {
    get() {
      const bound = format.call(this);
      return (date = now()) => bound(date);
    },
  });
  formats.formatToParts = new Proxy(formats.formatToParts, {
    apply: (target, self, [date = now()]) => target.call(self, date),
  });
}
