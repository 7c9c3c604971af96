"""What the pages ask. Each folder holds one question with its sentences and charts; `registry` lists them."""
