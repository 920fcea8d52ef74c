"""Runs `toda tag`, with the same flags, and shares the dialogues among the processes of `accelerate`.

Example:
    ```sh
    accelerate launch -m toda_hf.tag examples/help_desk.csv -o tagged.parquet
    ```
"""

import sys

from toda_hf.cli import main

if __name__ == "__main__":
    main(["tag", "--launched", *sys.argv[1:]])
