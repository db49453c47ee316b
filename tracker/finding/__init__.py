"""Finding objects with no prompt, on a few small frames. The tracker then follows them.

Hands: `moments` (what moves, what is unusual) → `superpixels` → `regions` → `cues`, which `view`
ties together for one frame; `hands` picks keyframes, helped by `arms` and `consensus`.

Anything that moves: `saliency` over a burst of frames → `moving`, which links patches into objects.
"""
