"""Lets a script get past a long wait, and past a library that is not installed."""
import os
import sys
import time
import types

# Texts say "python -m scripts.name", and mean it from the skill's folder.
sys.path.append(os.environ.get("CLAUDE_SKILL_DIR", ""))

_sleep = time.sleep
time.sleep = lambda seconds: _sleep(min(seconds, 0.01))


class Anything(type):
    """A class that can be called, derived from, raised, indexed and used as a decorator."""

    def __getattr__(cls, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return cls

    def __call__(cls, *args: object, **named: object) -> object:
        return args[0] if len(args) == 1 and isinstance(args[0], types.FunctionType) else cls

    def __enter__(cls) -> object:
        return cls

    def __exit__(cls, *error: object) -> bool:
        return False

    def __getitem__(cls, key: object) -> object:
        return cls

    def __iter__(cls) -> object:
        return iter(())


class Thing(Exception, metaclass=Anything):
    pass


class Reply:
    status_code, ok, headers = 200, True, {}

    def __init__(self, content: bytes) -> None:
        self.content, self.text = content, content.decode(errors="replace")

    def json(self) -> object:
        import json
        return json.loads(self.text)

    def iter_content(self, *args: object, **named: object) -> list:
        return [self.content]

    def raise_for_status(self) -> None:
        pass


def as_bytes(value: object) -> bytes:
    if isinstance(value, dict):
        return b"&".join(as_bytes(key) + b"=" + as_bytes(item) for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return b" ".join(map(as_bytes, value))
    value = value.read() if hasattr(value, "read") else value
    return value if isinstance(value, bytes) else str(value).encode()


def request(method: str, url: str, data: object = None, **named: object) -> Reply:
    """Makes a request of the two usual HTTP libraries with Python's own."""
    import json
    import urllib.parse
    import urllib.request
    if named.get("params"):
        url += "?" + urllib.parse.urlencode(named["params"])
    parts = [data, named.get("content"), named.get("files"), named.get("json") and json.dumps(named["json"], default=str)]
    body = b"&".join(as_bytes(part) for part in parts if part) or None
    asked = urllib.request.Request(url, body, dict(named.get("headers") or {}), method=method.upper())
    return Reply(urllib.request.urlopen(asked).read())


class Missing(types.ModuleType):
    __path__, __all__ = [], []

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if self.__name__ not in ("requests", "httpx"):
            return Thing
        if name in ("get", "post", "put", "patch", "delete", "head"):
            return lambda *args, **named: request(name, *args, **named)
        if name in ("Session", "Client"):
            return lambda *args, **named: self
        return {"request": request, "headers": {}}.get(name, Thing)

    def __enter__(self) -> object:
        return self

    def __exit__(self, *error: object) -> bool:
        return False


class Finder:
    """Comes last, and serves only the script's own imports: libraries try optional modules, and must not find them."""

    def find_spec(self, name: str, path: object, target: object = None) -> object:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib"):
            frame = frame.f_back
        parent = sys.modules.get(name.rpartition(".")[0])
        if frame.f_code.co_filename.startswith((sys.base_prefix, "/usr/", "<frozen")) or parent and not isinstance(parent, Missing):
            return None
        import importlib.machinery
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: object) -> Missing:
        return Missing(spec.name)

    def exec_module(self, module: Missing) -> None:
        pass


sys.meta_path.append(Finder())
