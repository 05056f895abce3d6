"""Writes NAME-trimmed.wav beside NAME.wav, and prints what it did as JSON."""

import json
import sys
import wave
from pathlib import Path

QUIET = 0.01  # Of the loudest possible sample.


def is_loud(frame, width):
    for at in range(0, len(frame), width):
        sample = int.from_bytes(frame[at : at + width], "little", signed=width > 1)
        # Samples of one byte have no sign, and rest at 128.
        if abs(sample - (128 if width == 1 else 0)) > QUIET * 2 ** (8 * width - 1):
            return True
    return False


def trim(source):
    with wave.open(str(source)) as recording:
        form = recording.getparams()
        sound = recording.readframes(form.nframes)
    size = form.nchannels * form.sampwidth
    starts = range(0, len(sound), size)

    def first_loud(order):
        return next((at for at in order if is_loud(sound[at : at + size], form.sampwidth)), None)

    start = first_loud(starts)
    if start is None:
        return {"problem": "The recording is silent."}
    kept = sound[start : first_loud(reversed(starts)) + size]
    target = source.with_name(f"{source.stem}-trimmed.wav")
    with wave.open(str(target), "wb") as trimmed:
        trimmed.setparams(form)
        trimmed.writeframes(kept)
    seconds = (len(sound) - len(kept)) / size / form.framerate
    return {"file": str(target), "seconds_cut": round(seconds, 3)}


try:
    print(json.dumps(trim(Path(sys.argv[1]))))
except (FileNotFoundError, IsADirectoryError):
    print(json.dumps({"problem": "No file of that name was sent. Send it with --file."}))
except (wave.Error, EOFError):
    print(json.dumps({"problem": "That is not an uncompressed WAV file."}))
