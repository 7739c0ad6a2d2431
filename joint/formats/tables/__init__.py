"""CSV, Excel and Parquet, as rows."""
