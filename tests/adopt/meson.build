foreach backend, _ : backends
  test('adopt-subproject', find_program('subproject.sh'),
    args: [backend, meson.project_source_root()],
    env: {'CC': ' '.join(cc.cmd_array())},
    suite: backend,
    timeout: 120,
  )
endforeach
