# What `grade verify` expects of these samples. The samples and their marks are model-written and model-labelled.
format: 1
samples:
  right/life: {life: 4/4/4/2/4/12}
  right/tree: {tree: 5/5/4/4/12}
  right/moba: {moba: 10/18/12}
  right/othello: {othello: 100}
  right/critical_mass: {critical_mass: 100}
  right/tanks: {tanks: 4/4/4/2/4/12}
  wrong/only_neighbours_wrong: {life: 2/4/4/2/4/12}
  wrong/life__updates_while_counting: {life: 4/0/4/2/4/12}
  wrong/tree__case_sensitive: {tree: 5/5/4/4/8}
  wrong/moba__two_skills: {moba: 10/6/12}
  wrong/othello__no_pass_in_tree: {othello: 10/10/20/5/5/10/15/10/10}
  wrong/critical_mass__wins_after_first_move: {critical_mass: 10/10/20/0/5/15/15/10/10}
  wrong/tanks__int_on_negative_x: {tanks: 4/2/4/2/4/12}
  java/life: {life: 4/4/4/2/4/12}
  java/tree: {tree: 5/5/4/4/12}
  java/moba: {moba: 10/18/12}
  java/othello: {othello: 100}
  java/critical_mass: {critical_mass: 100}
  java/tanks: {tanks: 4/4/4/2/4/12}
  java/life__shallow_clone: {life: 4/0/4/2/4/12}
