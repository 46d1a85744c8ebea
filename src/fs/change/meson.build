library_sources += files(
  'actions.c', 'apply.c', 'check.c', 'commit.c', 'compare.c', 'content.c', 'diff.c', 'diff_hunks.c',
  'entries.c', 'finder.c', 'hunk.c', 'hunks.c', 'locate.c', 'plan.c', 'prepare.c', 'ranges.c',
  'report.c', 'split.c', 'steps_linux.c', 'tree.c', 'tree_disk.c', 'undo.c')
