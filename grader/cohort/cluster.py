"""Run a class's jobs on Dask. Each job carries the course and its cases, so no disk is shared."""

import threading
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from grader import cache
from grader.cohort.jobs import Job, mark_job
from grader.course.course import Course
from grader.errors import GraderError, InputError
from grader.grading.marker import Marker
from grader.oracle.key import CourseKeys
from grader.results import Report

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_JOBS_PER_THREAD = 4
_local = threading.local()


def share_out_on_cluster(
    address: str, course: Course, seed: int, keys: CourseKeys, jobs: Iterator[Job]
) -> Generator[tuple[Job, Report | GraderError], None, None]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError(
            '--scheduler needs the extra "cluster": pip install "PATH/TO/marksheet[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except Exception:
            raise InputError(
                f"the scheduler at {address} has had no worker for {_WORKER_SECONDS} s"
            ) from None
        packed_keys = msgspec.json.encode(keys)
        running: dict[object, Job] = {}
        stream = as_completed(loop=client.loop)

        def top_up() -> None:
            room = _JOBS_PER_THREAD * max(2, sum(client.nthreads().values())) - len(running)
            for job in islice(jobs, max(room, 0)):
                future = client.submit(
                    _mark,
                    cache.code_digest(),
                    _Parcel(course.files, packed_keys, job),
                    seed,
                    pure=False,
                    retries=2,
                )
                running[future] = job
                stream.add(future)

        top_up()
        for future in stream:
            job = running.pop(future)
            try:
                result = future.result()
            except Exception as error:
                if client.status != "running":
                    raise GraderError(
                        f"the scheduler at {address} was lost; the same command resumes"
                    ) from None
                result = GraderError(f"the cluster could not mark it: {error}")
            yield job, result
            top_up()


class _Parcel:
    """Opaque to Dask, which would otherwise look into dicts and tuples for tasks to run."""

    def __init__(self, files: dict[str, bytes], keys: bytes, job: Job) -> None:
        self.files, self.keys, self.job = files, keys, job


def _mark(code: str, parcel: _Parcel, seed: int) -> Report:
    if code != cache.code_digest():
        raise GraderError("a worker has another version of Marksheet than this run; install the same on all")
    if getattr(_local, "made_from", None) != (parcel.files, parcel.keys, seed):
        _start_marker(parcel.files, seed)
        _local.marker.oracle.adopt(msgspec.json.decode(parcel.keys, type=CourseKeys))
        _local.made_from = parcel.files, parcel.keys, seed
    return mark_job(_local.marker, parcel.job)


def _start_marker(files: dict[str, bytes], seed: int) -> None:
    from distributed import get_worker

    if hasattr(_local, "marker"):
        _local.marker.close()
    _local.folder = TemporaryDirectory(prefix="course-", dir=get_worker().local_directory)
    root = Path(_local.folder.name)
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    _local.marker = Marker(Course(root), seed)
