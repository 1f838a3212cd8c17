foreach v : untyped_variants
  exe = executable('xt-' + v['name'], 'level3.c', dependencies: v['dependency'])
  test('xt-' + v['name'], exe, suite: v['backend'], timeout: 120)
endforeach
