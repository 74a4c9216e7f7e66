"""The plan's section on what is reported. Nothing in it bears on the verdict."""

from typing import Annotated

from pydantic import Field

from unfooled.plan.values import Section, Text, Texts


class Report(Section):
    metrics: Texts = []
    subgroups: Annotated[Texts, Field(max_length=20)] = []
    """Columns by whose levels the one look is also scored."""
    subjects: Text | None = None
    """What the groups, or else the rows, are called, in the plural: `patients`."""
    importance: bool | None = None
    learning_curve: bool | None = None
    """Both cost further fits. Unset, a study makes them where it can, and a rehearsal does not."""
