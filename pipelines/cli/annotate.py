"""`tracker annotate`."""

from contextlib import suppress
from typing import Annotated

import typer

from pipelines.cli.options import Fps, RunFolder, VideoPath
from pipelines.cli.progress import tell


def annotate(
    video: VideoPath,
    out: RunFolder,
    fps: Fps = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 is any free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Mark, track, correct and export in your browser.

    The page is served to this machine alone. Every edit is saved as you make it.
    """
    import webbrowser

    from pipelines.annotate.server import serve
    from pipelines.finishing import outdated_exports, report_notes
    from pipelines.video import open_video

    with serve(open_video(video, fps), out, port) as page:
        print(page.address, flush=True)
        tell("Annotate at the address above. Edits are saved as you go; Ctrl-C here ends it.")
        if not no_browser:
            webbrowser.open(page.one_time_address)
        with suppress(KeyboardInterrupt):
            page.wait()
        for path in outdated_exports(page.run):
            tell(f"{path} lacks your latest edits: export it again.")
        for note in report_notes(page.run):
            tell(note)
