foreach v : untyped_variants
  name = 'views-' + v['name']
  views = executable(
    name,
    'bands.c',
    'batches.c',
    'makers.c',
    'modes.c',
    'overlap.c',
    'pointers.c',
    'print.c',
    'refusals.c',
    'scratch.c',
    'worked.c',
    dependencies: [compiled_once[v['name']], v['dependency']],
  )
  test(name, views, suite: v['backend'], timeout: 120)
endforeach
