"""Any network under any schedule, as one run or as a sweep."""
