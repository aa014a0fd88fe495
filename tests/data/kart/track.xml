<?xml version="1.0"?>
<track version="7" name="Test Ring"></track>