"""Finding objects with no prompt, on a few small frames. The tracker then follows them.

Hands: `moments` (what moves, what is unusual) → `superpixels` → `regions` → `cues`, which `view`
ties together for one frame. `sightings` judges which regions are hands, and `hands` picks
keyframes, helped by `arms` and `consensus`.

Anything that moves: `stills` (one frame's cues) → `saliency` over a burst → `moving`, which links
patches into objects.
"""
