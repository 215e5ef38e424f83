# yaml-language-server: $schema=spec.schema.json
format: 1
title: A hero system
text: |
  Design the heroes of a battle arena game. You name the professions and the skills.

  - A **profession** is a subclass of `Hero` that has no subclass of its own. It is built with the same
    three arguments as `Hero`.
  - A **skill** is a public method without arguments that prints its own name and nothing else:
    `add_health()` prints `Add Health`. Letter case, spaces, underscores and a final newline do not matter.

  Other methods, mixins and classes in between are allowed.
languages: [python, java]
time_limit: 1
public: [moba_checks.py]
hand_in:
  video: ["*.mp4"]
  slides: ["*.pptx", "*.ppt", "*.odp", "*.key", "*.pdf"]

problems:
  attributes:
    marks: 10
    signature: "Hero(life, movement_speed, attack_power)"
    text: Every hero, of any profession, keeps its own three values, in attributes with the names of the parameters.
    criteria:
      - {name: a Hero keeps its three values, marks: 5, checks: moba_checks.py::test_hero_keeps_values}
      - {name: every hero has its own, marks: 5, checks: moba_checks.py::test_heroes_share_nothing}
    mistakes:
      moba_mistakes.values_on_class: Values stored on the class are shared by all heroes. Store them on self.

  professions:
    marks: 18
    text: Write exactly two professions. Each has exactly three skills that the other lacks.
    criteria:
      - {name: two professions, marks: 6, checks: moba_checks.py::test_number_of_professions}
      - {name: three skills of its own each, marks: 12, checks: moba_checks.py::test_own_skills}

  shared_skills:
    marks: 12
    text: |
      Both professions have exactly two skills in common. Give them two more methods:

      - `choose(name)` picks one of the two by its method name, for this hero alone, and replaces an
        earlier choice. For any other name, a profession's own skill included, it raises `ValueError`
        and keeps the choice.
      - `use_chosen()` performs the chosen skill.

      Neither counts as a skill. Both are called only on professions, and `use_chosen` only after a choice.
    criteria:
      - {name: two shared skills, marks: 4, checks: moba_checks.py::test_number_of_shared_skills}
      - name: choosing and using a skill
        marks: 4
        checks: [moba_checks.py::test_choose_and_use, moba_checks.py::test_choice_is_per_hero]
      - {name: refusing other names, marks: 4, checks: moba_checks.py::test_other_names_are_refused}
    mistakes:
      moba_mistakes.choice_on_class: >-
        The choice is kept in one place for all heroes. Store it on self, not on the class or in a
        global variable.
      moba_mistakes.accepts_own_skills: choose must accept the two shared skills only, not every method of the hero.
      moba_mistakes.stores_before_checking: Check the name first, and store it only if it is allowed.
      moba_mistakes.keeps_first_choice: A later choice replaces an earlier one.

java:
  class: Hero
  declare:
    Hero: Hero(int life, int movementSpeed, int attackPower)
  text: |
    Design the heroes of a battle arena game. You name the professions and the skills.

    - A **profession** is a subclass of `Hero` that has no subclass of its own. It is built with the same
      three arguments as `Hero`.
    - A **skill** is a method that is not private, takes no arguments, and prints its own name and nothing else:
      `addHealth()` prints `Add Health`. Letter case, spaces, underscores and a final newline do not matter.

    Other methods, interfaces and classes in between are allowed, in this file or in others. `Hero` may be abstract.
  texts:
    attributes: >-
      Every hero, of any profession, keeps its own three values, in fields with the names of the parameters.
      They may be private.
    shared_skills: |
      Both professions have exactly two skills in common. Give them two more methods:

      - `void choose(String name)` picks one of the two by its method name, for this hero alone, and replaces an
        earlier choice. For any other name, a profession's own skill included, it throws
        `IllegalArgumentException` and keeps the choice.
      - `void useChosen()` performs the chosen skill.

      Neither counts as a skill. Both are called only on professions, and `useChosen` only after a choice.
  mistakes:
    moba_mistakes.values_on_class: A static field is shared by all heroes. Leave out `static`.
    moba_mistakes.choice_on_class: The choice is kept in one place for all heroes. Keep it in a field that is not static.
