"""Calls each public function of a module, as an agent does with a script that has no main program."""
import inspect
import os
import runpy
import sys

script, sample = sys.argv[1:]
sys.path.insert(0, os.path.dirname(script))
for name, function in runpy.run_path(script).items():
    if inspect.isfunction(function) and function.__code__.co_filename == script and not name.startswith("_"):
        required = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD]
        try:
            function(*[sample] * len(required))
        except BaseException:
            pass
