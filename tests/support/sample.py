"""A plugin of the tests' own, in a folder of its own."""

import shutil

from support import TESTS

DESCRIPTOR = """\
[plugin]
kind = transport
name = {name}
version = 2.3.4
api = 1.0
library = transport-{name}.so
priority = {priority}
{extra}

[setting.label]
type = text
default = plain

[setting.room]
type = size
default = 4K
minimum = 1K
maximum = 1T

[setting.mode]
type = choice
choices = eager, lazy
default = lazy

[environment]
Sample_Mode = gentle
"""


class Sample:
    """At first it is a descriptor alone. `env` is what makes Keel find it."""

    def __init__(self, folder, name="sample", priority=500, extra=""):
        folder.mkdir(exist_ok=True)
        self.descriptor = folder / f"transport-{name}.ini"
        self.library = folder / f"transport-{name}.so"
        self.env = {"KEEL_PLUGIN_PATH": folder}
        self.descriptor.write_text(DESCRIPTOR.format(name=name, priority=priority, extra=extra))

    def build(self, keel, *flags):
        source = TESTS / "plugins" / "sample.c"
        shutil.copy(keel.compile(source, "-shared", "-fPIC", *flags, mpi=False), self.library)
        return self

    def edit(self, old, new):
        text = self.descriptor.read_text()
        assert old in text
        self.descriptor.write_text(text.replace(old, new, 1))
