"""A hero system (40 marks). moba.md is the handout.

Design the heroes of a battle arena game. You name the professions and the skills.

- A **profession** is a subclass of `Hero` that has no subclass of its own. It is built with the same
  three arguments as `Hero`.
- A **skill** is a public method without arguments that prints its own name and nothing else:
  `add_health()` prints `Add Health`. Letter case, spaces, underscores and a final newline do not matter.

Other methods, mixins and classes in between are allowed.

Each call may use 1 s of processor time and 512 MB of memory, and may sleep for 3 s. You may import
the standard library and your own files. Arguments are passed by position. Lists and tuples are
interchangeable in answers, and camelCase names are as good as snake_case ones.
"""


class Hero:
    """[10 marks] Every hero, of any profession, keeps its own three values, in attributes with the names
    of the parameters.
    """

    def __init__(self, life, movement_speed, attack_power):
        raise NotImplementedError


# professions [18 marks] Write exactly two professions. Each has exactly three skills that the other
# lacks.


# shared_skills [12 marks] Both professions have exactly two skills in common. Give them two more
# methods:
#
# - `choose(name)` picks one of the two by its method name, for this hero alone, and replaces an
#   earlier choice. For any other name, a profession's own skill included, it raises `ValueError`
#   and keeps the choice.
# - `use_chosen()` performs the chosen skill.
#
# Neither counts as a skill. Both are called only on professions, and `use_chosen` only after a
# choice.
