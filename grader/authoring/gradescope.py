"""An autograder zip for Gradescope."""

import secrets
import shlex
from importlib import metadata

from grader.authoring.wheel import wheel
from grader.course.course import Course

_SETUP = """#!/usr/bin/env bash
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
venv="$(dirname "$source")/venv"
chmod 700 "$source"
if ! python3 -m venv "$venv"; then
    apt-get update
    apt-get install -y python3-venv libseccomp2
    python3 -m venv --clear "$venv"
fi
{jdk}"$venv/bin/pip" install "$source/{wheel}"{packages}
# Builds the key now, and fails the image if the reference does not get through.
MARKSHEET_CACHE="$source/cache" MARKSHEET_SEED="$(cat "$source/seed")" \\
    "$venv/bin/grade" check "$source/course/reference" --course "$source/course"{options}
{java_rehearsal}"""

_JDK = """if ! "${JAVA_HOME:+$JAVA_HOME/bin/}javac" --release 17 -version; then
    apt-get update
    apt-get install -y openjdk-17-jdk-headless || apt-get install -y default-jdk-headless
fi
"""
_JAVA_REHEARSAL = """# Likewise builds the Java workers, and fails the image if there is no JDK that will do.
"$venv/bin/grade" start "$source/java" --language java --course "$source/course"{options}
MARKSHEET_CACHE="$source/cache" MARKSHEET_SEED="$(cat "$source/seed")" \\
    "$venv/bin/grade" check "$source/java" --feedback marks --course "$source/course"{options}
"""
_RUN = """#!/usr/bin/env bash
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"
results="$root/results"
mkdir -p "$results"
# Without Landlock, student code runs as the user nobody, and these modes keep it out.
chmod 700 "$root/source" "$results"
echo '{{"output": "The grader did not finish, so there is no mark yet. Please tell your instructor.",
 "output_format": "text", "tests": []}}' > "$results/results.json"

# The seed goes by the environment, since any user can read a command line.
MARKSHEET_CACHE="$root/source/cache" MARKSHEET_SEED="$(cat "$root/source/seed")" \\
    "$root/venv/bin/grade" check "$root/submission" --course "$root/source/course"{options} \\
    --format gradescope > "$results/draft.json"
[ -s "$results/draft.json" ] && mv "$results/draft.json" "$results/results.json"
rm -f "$results/draft.json"
"""


def autograder_files(
    course: Course, spec_ids: list[str], options: list[str], seed: int | None
) -> dict[str, bytes]:
    wheel_name, wheel_data = wheel()
    packages = sorted(
        {name for spec_id in spec_ids for name in _distributions(course.spec(spec_id).packages)}
    )
    words = {
        "wheel": wheel_name,
        "packages": "".join(f" {shlex.quote(name)}" for name in packages),
        "options": "".join(f" {shlex.quote(word)}" for word in options),
    }
    takes_java = any("java" in course.spec(spec_id).languages for spec_id in spec_ids)
    words |= {"jdk": _JDK * takes_java, "java_rehearsal": _JAVA_REHEARSAL.format(**words) * takes_java}
    return {
        "setup.sh": _SETUP.format(**words).encode(),
        "run_autograder": _RUN.format(**words).encode(),
        "seed": f"{secrets.randbits(48) if seed is None else seed}\n".encode(),
        wheel_name: wheel_data,
        **{f"course/{name}": data for name, data in course.files.items()},
    }


def _distributions(packages: list[str]) -> list[str]:
    """pip's names for them: `sklearn` is installed as `scikit-learn`."""
    owners = metadata.packages_distributions() if packages else {}
    return [owner for name in packages for owner in owners.get(name, [name])]
