"""What would have happened without a policy, from the periods before it and from the units that went without."""
