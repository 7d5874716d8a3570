"""One module for each stage of the plan. What two stages share lives outside this package."""
