import matplotlib.pyplot as plt
import pandas as pd


def by_region(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.groupby("region")["amount"].mean().reset_index(name="total")


def plot_totals(frame: pd.DataFrame) -> None:
    totals = by_region(frame)
    plt.bar(totals["region"], totals["total"])
    plt.title("Sales by region")
