# yaml-language-server: $schema=spec.schema.json
format: 1
title: Tanks
text: |
  Write the logic of an artillery game. `y` points up, a point is `(x, y)`, and a tank is the rectangle
  `(left, bottom, width, height)`, edges included. Floats are compared with a tolerance, and no test
  sits so close to an edge that rounding could decide it; exact touches of a tank in whole numbers are tested.

  When your six functions work, `python tanks_game.py` plays a game for two with them.
languages: [python, java]
public: [tanks_checks.py]
time_limit: 1
packages: [numpy]
files: [tanks_game.py]

problems:
  make_terrain:
    marks: 4
    signature: "make_terrain(width, low, high, waves) -> list[float]"
    text: >-
      For each `x` in `range(width)`, the height is `(low + high) / 2` plus
      `amplitude * sin(2 * pi * x / wavelength + phase)` for each wave `(amplitude, wavelength, phase)`.
      That sum is then kept within `low..high`.
    cases: 20
    criteria:
      - name: hills within the limits
        marks: 2
        generator: tanks_cases.gentle_hills
        examples:
          - {args: [4, 0, 100, !python "[(10, 4, 0)]"], returns: [50.0, 60.0, 50.0, 40.0]}
      - {name: hills cut off at the limits, marks: 2, generator: tanks_cases.steep_hills}
    mistakes:
      tanks_mistakes.clamps_each_wave: Add up all the waves first, and only then keep the sum within low..high.
      tanks_mistakes.never_clamps: A height above `high` becomes `high`, and one below `low` becomes `low`.

  ground_at:
    marks: 4
    signature: "ground_at(terrain, x: float) -> float | None"
    text: Return `terrain[floor(x)]`, or `None` if `x` is off the screen on either side.
    criteria:
      - name: on the screen
        marks: 2
        generator: tanks_cases.on_screen
        examples:
          - {args: [[5.0, 6.0], 1.7], returns: 6.0}
      - {name: at and past the sides, marks: 2, generator: tanks_cases.near_a_side, cases: 80}
    mistakes:
      tanks_mistakes.truncates: int(-0.5) is 0, but -0.5 is off the screen. Use math.floor, which gives -1.
      tanks_mistakes.negative_index: A negative index counts from the end of a list. Left of the screen there is no ground.

  hits_tank:
    marks: 4
    signature: "hits_tank(start, end, tank) -> bool"
    text: >-
      Return whether the straight path from `start` to `end` touches the tank, however long the path is:
      a fast shell must not pass through. `start` may equal `end`.
    uses: [blast_frame]
    criteria:
      - name: paths at any angle
        marks: 2
        generator: tanks_cases.slanting_path
        cases: 150
        examples:
          - {args: [!python "(0, 5)", !python "(100, 6)", !python "(20, 0, 10, 10)"], returns: true}
          - {args: [!python "(0, 5)", !python "(10, 6)", !python "(20, 0, 10, 10)"], returns: false}
      - {name: "level paths, points and exact touches", marks: 2, generator: tanks_cases.square_path, cases: 300}
    mistakes:
      tanks_mistakes.end_point_only: A fast shell can be on both sides of the tank within one frame. Test the whole path, not only its ends.
      tanks_mistakes.line_goes_on: The path stops at `end`. A tank further along the same line is not hit.
      tanks_mistakes.bounding_box: The box around a slanting path can overlap the tank while the path itself passes by.

  random_waves:
    marks: 2
    signature: "random_waves(count, max_amplitude) -> list"
    text: >-
      Return `count` waves `(amplitude, wavelength, phase)`, each drawn separately with `random`, in any
      distribution: amplitude in `0..max_amplitude`, wavelength in `50..800` and phase in `0..2 * pi`,
      bounds included.
    checks: tanks_checks.py

  blast_frame:
    marks: 4
    signature: "blast_frame(centre, growth, max_radius, tank) -> int | None"
    text: >-
      Return the first frame `k >= 1` at which a disc of radius `min(k * growth, max_radius)` around `centre`
      touches the tank, or `None` if it never does. `growth > 0`.
    uses: [hits_tank]
    cases: 80
    criteria:
      - name: blasts on any side
        marks: 2
        generator: tanks_cases.any_blast
        examples:
          - {args: [!python "(0, 5)", 2, 30, !python "(7, 0, 10, 10)"], returns: 4}
      - {name: "exact touches, the last frame and blasts inside", marks: 2, generator: tanks_cases.limit_blast}
    mistakes:
      tanks_mistakes.measures_to_centre: Measure to the nearest point of the tank, not to its middle.
      tanks_mistakes.counts_from_zero: Frames are counted from 1, even when the blast begins inside the tank.
      tanks_mistakes.skips_last_frame: The last step may be short. The disc does reach max_radius, even if that is no multiple of growth.

  fire:
    marks: 12
    signature: "fire(terrain, start, velocity, tank) -> tuple[str, int]"
    text: |
      In each frame, counted from 1, lower the vertical speed by 0.2 and then move the shell by its
      velocity. Then, in this order:

      1. If this frame's path touched the tank, return `("hit", frame)`.
      2. If the shell is off either side, return `("out", frame)`.
      3. If it is at or below the ground, it bursts where it is, with growth 2 and a radius of at most 30.
         Return `("blast", frame)` if that reaches the tank, and otherwise `("miss", frame)`.

      Sides and ground are checked only where the shell ends a frame. `frame` is the frame of landing,
      and the sky has no ceiling.
    uses: [ground_at, hits_tank, blast_frame]
    criteria:
      - {name: hits and near misses, marks: 4, generator: tanks_cases.aimed_shot, cases: 50}
      - {name: shells that land, marks: 4, generator: tanks_cases.landing_shot, cases: 50}
      - {name: shells at the sides of the screen, marks: 4, generator: tanks_cases.wide_shot, cases: 40}
    mistakes:
      tanks_mistakes.moves_before_gravity: In each frame, lower the vertical speed first and move afterwards.
      tanks_mistakes.first_frame_is_zero: Frames are counted from 1.
      tanks_mistakes.tests_position_only: Test the path from the last position to the new one, or a fast shell passes through the tank.
      tanks_mistakes.bursts_on_the_surface: The shell bursts where it is, which may be below the surface.

equivalent:
  BLAST_GROWTH: fire asks only whether the blast arrives, not when.
  "fire: if y < ground:": Landing exactly on the ground is decided by rounding, so no case does it.
  "random_waves: (random.uniform(1, max_amplitude), random.uniform(50, 800), random.uniform(0, math.tau))": &any Any distribution is right.
  "random_waves: (random.uniform(0, max_amplitude), random.uniform(51, 800), random.uniform(0, math.tau))": *any
  "random_waves: (random.uniform(0, max_amplitude), random.uniform(50, 800), random.uniform(1, math.tau))": *any

java:
  declare:
    make_terrain: double[] makeTerrain(int width, double low, double high, List<Wave> waves)
    hits_tank: boolean hitsTank(Point start, Point end, Tank tank)
    random_waves: List<Wave> randomWaves(int count, double maxAmplitude)
    blast_frame: Integer blastFrame(Point centre, double growth, double maxRadius, Tank tank)
    fire: Shot fire(double[] terrain, Point start, Point velocity, Tank tank)
  given: |
    public record Point(double x, double y) {}
    public record Tank(double left, double bottom, double width, double height) {}
    public record Wave(double amplitude, double wavelength, double phase) {}
    public record Shot(String outcome, int frame) {}
  text: |
    Write the logic of an artillery game. `y` points up, and a `Tank` is a rectangle, edges included.
    Doubles are compared with a tolerance, and no test sits so close to an edge that rounding could
    decide it; exact touches of a tank in whole numbers are tested.
  texts:
    make_terrain: >-
      For each `x` from 0 to `width - 1`, the height is `(low + high) / 2` plus
      `amplitude * sin(2 * pi * x / wavelength + phase)` for each wave. That sum is then kept within `low..high`.
    ground_at: Return the height at `x` rounded down, or `null` if that is no index of `terrain`.
    fire: |
      In each frame, counted from 1, lower the vertical speed by 0.2 and then move the shell by its
      velocity. Then, in this order:

      1. If this frame's path touched the tank, return `new Shot("hit", frame)`.
      2. If the shell is off either side, the outcome is `"out"`.
      3. If it is at or below the ground, it bursts where it is, with growth 2 and a radius of at most 30.
         The outcome is `"blast"` if that reaches the tank, and otherwise `"miss"`.

      Sides and ground are checked only where the shell ends a frame. `frame` is the frame of landing,
      and the sky has no ceiling.
    random_waves: >-
      Return `count` waves, each drawn separately with the JDK's random numbers, in any distribution:
      amplitude in `0..maxAmplitude`, wavelength in `50..800` and phase in `0..2 * pi`, bounds included.
  mistakes:
    tanks_mistakes.truncates: (int) -0.5 is 0, but -0.5 is off the screen. Use Math.floor, which gives -1.
    tanks_mistakes.negative_index: Left of the screen there is no ground.
