name: infocut
channels: [conda-forge, nodefaults]
variables:
  INFOCUT_ENV: conda # tells the Makefile to use this environment instead of .venv
dependencies:
  - python=3.15
  - make
  - pip
  - pip: # the locked libraries, because NumPy's seeded draws change between releases
      - -r requirements.lock
      - -e .
