# Add to .gitlab-ci.yml, and set the CI variable WHEEL to the URL of zesim's wheel.
gpu-tests:
  image: python:3.12
  script:
    - pip install "$WHEEL" dpnp pytest
    - zesim exec --report zesim-report -- python -m pytest --junitxml=pytest.xml
  artifacts:
    when: always
    paths: [zesim-report]
    reports:
      junit: [pytest.xml, zesim-report/junit.xml]
