format: 1
title: Marksheet's built-in course
assignments:
  cw3:
    title: Life, a tree of lists and a hero system
    sections: [life, tree, moba]
  game:
    title: A game against the computer
    one_of: [othello, critical_mass]
  tanks:
    title: An artillery game
    sections: [tanks]
