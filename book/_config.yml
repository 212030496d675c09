title: shapecore
author: the shapecore maintainers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: ["reference/*-table.md", _build, _ext, runs, "**.ipynb_checkpoints"]
bibtex_bibfiles: [references.bib]

repository:
  url: ""  # the project's public address; set it with `make address URL=...`
  branch: main
  path_to_book: book

execute:
  execute_notebooks: force
  timeout: -1  # a chapter with FULL_RUN set trains for many minutes

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc]
  local_extensions:
    shapecore_book: _ext
  config:
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_typehints: none
    autodoc_member_order: bysource
    default_role: literal
    myst_heading_anchors: 3
    html_show_sphinx: false
    html_theme_options:
      home_page_in_toc: true
      use_fullscreen_button: false
      search_bar_text: Search this book
