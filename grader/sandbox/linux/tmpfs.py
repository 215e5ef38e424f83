"""Give each scratch folder a file system of its own, in memory, whose size the kernel limits.

The mounts are made in a private mount namespace, so no other process sees them and they end with their user.
"""

from __future__ import annotations

import os

from grader.protocol.limits import MAX_SCRATCH_BYTES, MAX_SCRATCH_ENTRIES
from grader.sandbox.linux.landlock import libc

_NEW_MOUNT_NAMESPACE, _NEW_USER_NAMESPACE = 0x20000, 0x10000000
_NO_SETUID, _NO_DEVICES, _RECURSIVE, _SLAVE = 2, 4, 1 << 14, 1 << 19
_DETACH = 2


def enter_namespace() -> bool:
    """Move this process to a mount namespace of its own, and return whether the system allowed that."""
    if os.geteuid() == 0:
        return _unshare_mounts()
    # Some systems grant a user namespace but no rights in it. It cannot be left, so a child tries it first.
    if not (child := os.fork()):
        os._exit(0 if _unshare_user() and _unshare_mounts() else 1)
    return os.waitpid(child, 0)[1] == 0 and _unshare_user() and _unshare_mounts()


def mount(folder: str) -> bool:
    options = f"size={MAX_SCRATCH_BYTES},nr_inodes={MAX_SCRATCH_ENTRIES},mode=700".encode()
    return not libc.mount(b"marksheet", os.fsencode(folder), b"tmpfs", _NO_SETUID | _NO_DEVICES, options)


def unmount(folder: str) -> None:
    libc.umount2(os.fsencode(folder), _DETACH)


def _unshare_mounts() -> bool:
    # Without the second step, new mounts would show in the namespace that this one was copied from.
    return not (libc.unshare(_NEW_MOUNT_NAMESPACE) or libc.mount(None, b"/", None, _RECURSIVE | _SLAVE, None))


def _unshare_user() -> bool:
    user, group = os.geteuid(), os.getegid()
    settings = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    if libc.unshare(_NEW_USER_NAMESPACE):
        return False
    try:
        for name, text in settings.items():
            with open(f"/proc/self/{name}", "wb") as file:
                file.write(text.encode())
    except OSError:
        return False
    return True
