"""Writes the demo's synthetic data. Nobody in it exists."""

from pathlib import Path

from reportgen.data.synthetic import applications, past_loans

HERE = Path(__file__).parent

if __name__ == "__main__":
    past_loans(2000, seed=0).to_csv(HERE / "past_loans.csv", index=False)
    applications(24, seed=1).to_csv(HERE / "applicants.csv", index=False)
