"""`tracker segment`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pipelines.cli.options import PromptOptions, SettingOptions
from pipelines.cli.progress import announcing_compilation, one_line

ImagePath = Annotated[
    Path, typer.Argument(metavar="IMAGE", help="Gray or colour; 8-bit, 16-bit or float.")
]
Out = Annotated[Path, typer.Option("--out", metavar="MASK.png", help="The indexed PNG to write.")]
Regions = Annotated[
    int | None,
    typer.Option(
        "--regions", metavar="M", help="Divide it all into M regions, one the background."
    ),
]
Next = Annotated[
    Path | None, typer.Option("--next", metavar="IMAGE", help="The next frame, for motion.")
]
FigurePath = Annotated[
    Path | None,
    typer.Option("--figure", metavar="PNG", help="Draw the contour, densities and energy by step."),
]


def segment(
    image: ImagePath,
    out: Out,
    marks: PromptOptions,
    settings: SettingOptions,
    regions: Regions = None,
    next_image: Next = None,
    figure: FigurePath = None,
) -> None:
    """Outline objects in one picture.

    A mask is only a start, and is evolved. With no prompt, the picture is divided into regions.

    \b
      tracker segment photo.jpg --out mask.png --box 40,30,120,160
      tracker segment cells.tif --out mask.png --regions 3 --figure steps.png
    """
    from pipelines.segment import segment_to_file
    from pipelines.video.images import decode_image
    from tracker.settings import Settings

    changes, picture = settings.gather(), decode_image(image)
    given = replace(marks, at=marks.at or 0).gather((picture.shape[0], picture.shape[1]))
    with announcing_compilation():
        result = segment_to_file(
            picture,
            given,
            out,
            frame=marks.at,
            figure=figure,
            settings=Settings(**changes),  # so that one file of settings serves every command
            next_image=decode_image(next_image) if next_image else None,
            regions=regions,
        )
    for object_id, found in result.objects.items():
        print(f"Object {object_id}: {f'{found.area} pixels' if found.area else 'not found'}.")
    print(one_line(f"Results: {', '.join(str(path) for path in (out, figure) if path)}"))
