"""Acts, assumptions, designs and families of comparisons, and ways to build them."""
