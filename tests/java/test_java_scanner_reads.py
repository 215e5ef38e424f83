"""The text before a read from a Scanner is a prompt, however the code reaches that Scanner."""

import pytest

from java_support import BOTH, stats
from support import SHARED_SEED, scores, write

pytestmark = [pytest.mark.java, pytest.mark.slow, pytest.mark.newest]
CASES = "from grader import Case\ndef typed(rng):\n    return Case(input=[f'{rng.randrange(2, 99)} 4'])"
MEMBERS = """
    static Scanner in = new Scanner(System.in);
    static Scanner keys() { return in; }
    static void ask(String side) { System.out.print(side + ": "); }
    static void show(int area) { System.out.println("Area: " + area); }
    static int width() { ask("Width"); int width = in.nextInt(); ask("Height"); return width; }
"""
RIGHT = {
    "capital": "Scanner Input = in; show(width() * Input.nextInt());",
    "qualified": "show(width() * Stats.in.nextInt());",
    "returned": "show(width() * keys()\n.nextInt(10));",
    "reference": "java.util.function.IntSupplier next = in::nextInt; show(width() * next.getAsInt());",
    "pattern": 'show(width() * Integer.parseInt(in.next("[0-9]+")));',
    "pause": """int area = width() * in.nextInt(); in.nextLine();
        System.out.println("Press Enter to see it"); Stats.keys().nextLine(); show(area);""",
}
WRONG = {"keeps_the_line": RIGHT["pause"].replace("Stats.keys()", "String line = Stats.keys()")}
TYPES = ["Int", "Long", "Double", "Float", "Short", "Byte", "BigInteger", "BigDecimal"]
RIGHT["every_read"] = (
    f"""var word = java.util.regex.Pattern.compile("a");
    Scanner text = new Scanner("{"1 " * (len(TYPES) + 1)}true a a a a a a");"""
    + "".join(f"text.hasNext{name}(); text.next{name}();" for name in TYPES)
    + """text.hasNextInt(2); text.nextInt(2); text.hasNextBoolean(); text.nextBoolean();
    text.hasNext(); text.next(); text.hasNext("a"); text.next("a"); text.hasNext(word); text.next(word);
    text.findInLine("a"); text.findInLine(word); text.hasNextLine(); text.nextLine().length();
    show(width() * in.nextInt());"""
)


def test_each_number_of_a_line_may_have_a_prompt(course, tmp_path):
    reference = 'width, height = map(int, input().split())\nprint("Area:", width * height)'
    course.problem("program: true\ngenerator: cases.typed\ncases: 3", reference, BOTH, cases=CASES)
    files = {
        f"{name}/Stats.java": stats(f"{MEMBERS} public static void main(String[] args) {{ {body} }}")
        for name, body in (RIGHT | WRONG).items()
    }
    course.run("class", write(tmp_path / "in", files), "--out", tmp_path / "out", "--seed", SHARED_SEED)
    assert scores(tmp_path / "out") == dict.fromkeys(RIGHT, "4") | dict.fromkeys(WRONG, "0")
