"""Groups of options that several commands share, each with the call that reads it."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipelines.cli.progress import tell
from pipelines.formats import FORMATS

if TYPE_CHECKING:
    from pipelines.formats import PromptFile
    from pipelines.video import Video
    from tracker.arrays import Shape


def option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


VideoPath = Annotated[
    Path, typer.Argument(metavar="VIDEO", help="A video file, a folder of frames or a TIFF stack.")
]
RunFolder = Annotated[Path, option("--out", "RUN", "The run's folder: new, empty or to resume.")]
Fps = Annotated[
    float | None, option("--fps", "RATE", "Frames a second of a folder or stack.  [default: 25]")
]
Exports = Annotated[
    list[str] | None,
    option(
        "--export",
        "FORMATS",
        f"none, or any of {', '.join(FORMATS)}.  [default: masks,csv,overlay]",
    ),
]


@dataclass(frozen=True)
class PromptOptions:
    mask: Annotated[
        Path | None, option("--mask", "PNG", "The objects' masks: ids, colours, or white on black.")
    ] = None
    boxes: Annotated[
        list[str] | None,
        option("--box", "X0,Y0,X1,Y1", "A box around an object. Repeat it for more objects."),
    ] = None
    points: Annotated[
        list[str] | None,
        option("--point", "X,Y", "A pixel inside an object. Repeat it for more objects."),
    ] = None
    scribbles: Annotated[
        Path | None,
        option(
            "--scribbles", "PNG", "Strokes on each object in its id, and 255 on the background."
        ),
    ] = None
    at: Annotated[
        int | None, option("--at", "N", "The frame of those prompts, counted from 0.  [default: 0]")
    ] = None
    first_id: Annotated[
        int | None, option("--id", "N", "The id of the first box or point, or of a lone mask.")
    ] = None
    file: Annotated[
        Path | None, option("--prompts", "FILE", "This project's JSON, or labelme, CVAT or COCO.")
    ] = None

    def gather(
        self, target: "Video | Shape", keyframes: Path | None = None, known_ids: Iterable[int] = ()
    ) -> "PromptFile":
        from pipelines.prompting import gather_prompts

        given = gather_prompts(target, **vars(self), keyframes=keyframes, known_ids=known_ids)
        for line in given.skipped:
            tell(line)
        return given


@dataclass(frozen=True)
class SettingOptions:
    method: Annotated[
        str | None,
        option("--method", "NAME", "combined (the default), bhattacharyya, lrd, kl or ml."),
    ] = None
    features: Annotated[
        str | None,
        option("--features", "NAMES", "What tells an object apart, as in intensity,color,motion."),
    ] = None
    preset: Annotated[str | None, option("--preset", "NAME", "default, or fast.")] = None
    assignments: Annotated[
        list[str] | None, option("--set", "NAME=VALUE", "Any setting, as in window=11. Repeatable.")
    ] = None
    config: Annotated[Path | None, option("--config", "TOML", "A file of settings.")] = None

    def gather(self) -> dict[str, Any]:
        from pipelines.configuring import gather_settings

        return gather_settings(**vars(self))


@dataclass(frozen=True)
class RunOptions:
    """What every command that tracks one video takes."""

    video: VideoPath
    out: RunFolder
    prompts: PromptOptions
    settings: SettingOptions
    keyframes: Annotated[
        Path | None,
        option("--keyframes", "DIR", "Every NNNNN.png in DIR is the mask of that frame."),
    ] = None
    add: Annotated[
        bool, typer.Option("--add", help="Add these prompts to the run's own, as corrections.")
    ] = False
    start: Annotated[int | None, option("--start", "N", "The first frame to give results for.")] = (
        None
    )
    stop: Annotated[int | None, option("--stop", "N", "The frame after the last one.")] = None
    fps: Fps = None
    exports: Exports = None


def spelled_out(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it: with the options of each group among its own parameters."""

    def flat(**values: Any) -> None:
        _call(command, values)

    flat.__doc__ = command.__doc__
    flat.__signature__ = inspect.Signature(_parameters(command))  # type: ignore[attr-defined]
    return flat


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    found = []
    for each in inspect.signature(function).parameters.values():
        is_group = dataclasses.is_dataclass(each.annotation)
        found += (
            _parameters(each.annotation) if is_group else [each.replace(kind=each.KEYWORD_ONLY)]
        )
    return found


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    def argument(each: inspect.Parameter) -> Any:
        is_group = dataclasses.is_dataclass(each.annotation)
        return _call(each.annotation, values) if is_group else values[each.name]

    return function(*map(argument, inspect.signature(function).parameters.values()))
