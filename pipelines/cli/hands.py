"""`tracker hands`."""

from functools import partial
from typing import Annotated

import typer

from pipelines.cli.options import RunOptions
from pipelines.cli.track import carry_out

Scale = Annotated[
    float | None,
    typer.Option("--mm-per-pixel", metavar="S", help="Report in millimetres instead of pixels."),
]
Names = Annotated[
    list[str] | None,
    typer.Option("--name", metavar="ID=NAME", help="Name a hand, as in 1=dominant. Repeatable."),
]
Swap = Annotated[
    bool, typer.Option("--swap", help="Left and right were told wrongly: exchange those names.")
]


def hands(
    run: RunOptions, mm_per_pixel: Scale = None, names: Names = None, swap: Swap = False
) -> None:
    """Find a surgeon's hands, follow them and report on their motion.

    Writes a run as `tracker track` does, with RUN/motion.csv and RUN/motion.html. It needs no
    prompt; a hand that you mark is not searched for.

    \b
      tracker hands suturing.mp4 --out run --mm-per-pixel 0.4
      tracker hands suturing.mp4 --out run --name 1=dominant
    """
    if swap and names:
        raise typer.BadParameter("give either --swap or --name, not both.")
    named = dict(map(_named, names or []))
    from pipelines.hands import track_hands

    carry_out(partial(track_hands, mm_per_pixel=mm_per_pixel, swap=swap), run, named)


def _named(text: str) -> tuple[int, str]:
    number, equals, name = text.partition("=")
    if not (equals and number.strip().isdecimal()):
        raise typer.BadParameter(f"--name {text!r} needs an id and a name, as in 1=dominant.")
    return int(number), name.strip()
