format: 1
title: Sales
notebook: true
packages: [pandas, matplotlib, numpy]
given: |
  import matplotlib.pyplot as plt
  import pandas as pd
problems:
  by_region:
    marks: 5
    signature: "by_region(frame: pd.DataFrame) -> pd.DataFrame"
    text: From the columns `region` and `amount`, make `region` and `total`, sorted by region. Any index will do.
    generator: cases.sales
    cases: 25
    examples:
      - args: [!python "pd.DataFrame({'region': ['West', 'East', 'West'], 'amount': [1, 5, 2]})"]
        returns: !python "pd.DataFrame({'region': ['East', 'West'], 'total': [5, 3]})"
  plot_totals:
    marks: 5
    signature: "plot_totals(frame: pd.DataFrame) -> None"
    text: Draw a bar for each region, in that order, labelled with its name and as high as its total. Add a title.
    observe: [plot]
    any_value: [title]
    uses: [by_region]
    generator: cases.sales
    cases: 8
