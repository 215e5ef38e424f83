# What `grade verify` expects of these samples, which are model-written and model-labelled.
format: 1
samples:
  right:
    totals: 10
    diary: 10
    functions: 10
    streams: 10
    digits: 10
    money: 10
    dice: 10
    sales: 10
    test_leap: 10
    pairs: 10
    fields: 10
    summary: 10
  wrong/totals__sorted: {totals: 4}
  wrong/totals__fails_quietly: {totals: 6}
  wrong/diary__starts_afresh: {diary: 5}
  wrong/functions__other_order: {functions: 5}
  wrong/streams__reads_it_all: {streams: 4}
  wrong/streams__ends: {streams: 6}
  wrong/digits__loop_in_a_helper: {digits: 0}
  wrong/digits__recursion_for_show: {digits: 0}
  wrong/money__adds_in_place: {money: 6}
  wrong/money__no_subclass: {money: 7}
  wrong/dice__flat: {dice: 0}
  wrong/dice__rounded: {dice: 0}
  wrong/sales__means: {sales: 5}
  wrong/sales__no_title: {sales: 5}
  wrong/test_leap__no_centuries: {test_leap: 4}
  wrong/test_leap__always_fails: {test_leap: 0}
  wrong/pairs__quadratic: {pairs: 5}
  wrong/pairs__one_item_twice: {pairs: 0}
  wrong/fields__keeps_spaces: {fields: 0, summary: 10}
  wrong/summary__last_of_equals: {summary: 0}
