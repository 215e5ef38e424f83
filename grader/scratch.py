"""Empty a scratch folder, whatever was left there."""

import os


def empty(folder: str) -> None:
    """Subfolders are moved to the top before they are read, so no depth or mode can resist."""
    moved = 0
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            _open_up(entry.path)
            for child in list(os.scandir(entry.path)):
                if child.is_dir(follow_symlinks=False):
                    _open_up(child.path)
                    while os.path.lexists(target := os.path.join(folder, f".{moved}")):
                        moved += 1
                    os.rename(child.path, target)
                else:
                    os.unlink(child.path)
            os.rmdir(entry.path)


def _open_up(folder: str) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder, 0o700)
