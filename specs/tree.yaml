# yaml-language-server: $schema=spec.schema.json
format: 1
title: A tree of lists
text: |
  Each node of a binary tree holds a linked list of strings. The list's class, `NodeList`, is given.
  A tree passed to your functions is never `None`, and each of its lists has two nodes or more.
  Values are ASCII, and are joined with no separator. You may print an answer as well as return it.
languages: [python, java]
time_limit: 1
hand_in:
  video: ["*.mp4"]
  slides: ["*.pptx", "*.ppt", "*.odp", "*.key", "*.pdf"]
records:
  - NodeList(value, next=None)
  - NodeListTree(val, left=None, right=None)
given: |
  class NodeList:
      def __init__(self, value, next=None):
          self.value = value
          self.next = next

problems:
  constructor:
    marks: 5
    signature: "NodeListTree(val, left=None, right=None)"
    text: >-
      Keep a `NodeList` and two subtrees in attributes with the names of the parameters.
      It is called with one argument or with three.
    cases: 12
    criteria:
      - {name: called with one argument, marks: 2, generator: tree_cases.leaf_parts}
      - {name: called with three arguments, marks: 3, generator: tree_cases.node_parts}

  root:
    marks: 5
    signature: "root: NodeListTree"
    text: |
      Build this tree in the module variable `root`, outside any function or `if`. Each node's list
      has two values: `A -> Hello` is "A" followed by "Hello".

                              A -> Hello
                             /          \
                B -> Everyone            C -> Welcome
                 /        \                     \
            D -> To    E -> This             F -> Course
    uses: [constructor, NodeList]

  print_first:
    marks: 4
    signature: "print_first(root) -> str"
    text: Return the first value of each list, joined in pre-order (node, left, right).
    uses: [constructor, NodeList]
    generator: tree_cases.any_tree
    examples:
      - args:
          - &root !python >-
            NodeListTree(NodeList("A", NodeList("Hello")),
            NodeListTree(NodeList("B", NodeList("Everyone")),
            NodeListTree(NodeList("D", NodeList("To"))), NodeListTree(NodeList("E", NodeList("This")))),
            NodeListTree(NodeList("C", NodeList("Welcome")), None, NodeListTree(NodeList("F", NodeList("Course")))))
        returns: ABDECF
    mistakes:
      tree_mistakes.first_in_order: "Pre-order puts a node before both of its subtrees: node, left, right."
      tree_mistakes.first_right_before_left: Visit the left subtree before the right one.
      tree_mistakes.first_skips_right: A node can have both subtrees. Visit the right one even when there is a left one.

  print_second:
    marks: 4
    signature: "print_second(root) -> str"
    text: Return the second value of each list, joined in in-order (left, node, right).
    uses: [constructor, NodeList]
    generator: tree_cases.any_tree
    examples:
      - {args: [*root], returns: ToEveryoneThisHelloWelcomeCourse}
    mistakes:
      tree_mistakes.second_pre_order: "In-order puts a node between its subtrees: left, node, right."
      tree_mistakes.second_is_last: A list can have more than two values. Take the second, not the last.
      tree_mistakes.second_calls_first: The subtrees give their first values. Does print_second call print_first?

  return_ans:
    marks: 12
    signature: "return_ans(root, aim: str) -> int"
    text: Return how often the lower-case letter `aim` occurs, in either case, in all values of all lists.
    uses: [constructor, NodeList, print_first, print_second]
    criteria:
      - {name: lower-case values in lists of two, marks: 4, generator: tree_cases.plain_count}
      - name: letters in either case
        marks: 4
        generator: tree_cases.mixed_case_count
        examples:
          - {args: [*root, c], returns: 3}
      - {name: longer lists, marks: 4, generator: tree_cases.long_list_count}
    mistakes:
      tree_mistakes.case_sensitive: "Capital letters count too: compare value.lower() with aim."
      tree_mistakes.once_per_value: A letter can occur several times in one value. Count each time.
      tree_mistakes.first_two_values: A list can have more than two values. Follow `next` until it is None.
      tree_mistakes.top_node_only: Add the counts of the left and right subtrees.

java:
  class: NodeListTree
  declare:
    NodeList: NodeList(String value, NodeList next)
    NodeListTree: NodeListTree(NodeList val, NodeListTree left, NodeListTree right)
    return_ans: int returnAns(NodeListTree root, char aim)
  texts:
    constructor: >-
      Keep a `NodeList` and two subtrees in fields with the names of the parameters. Write both constructors;
      the shorter one leaves the subtrees `null`.
    root: |
      Build this tree in `root`, which is a static field or a local variable of a `main`. `main` may build it
      in either case. Each node's list has two values: `A -> Hello` is "A" followed by "Hello".

                              A -> Hello
                             /          \
                B -> Everyone            C -> Welcome
                 /        \                     \
            D -> To    E -> This             F -> Course
  mistakes:
    tree_mistakes.case_sensitive: "Capital letters count too: look for aim in value.toLowerCase()."
