"""The engine: it decides systems of bilinear inequalities on two cones."""
