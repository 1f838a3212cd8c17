# The trees and their evaluator know no back end, so they are compiled once. They are optimised in
# every build, because their long double loops take most of the time.
formula_trees = static_library(
  'formula-trees',
  files('ambiguous.c', 'elements.c', 'evaluate.c', 'formula.c', 'generate.c', 'operations.c', 'text.c'),
  include_directories: ['..', headers],
  override_options: ['optimization=2'],
)

# A locale with a decimal comma. Where localedef cannot make it, the test that needs it is skipped.
comma = custom_target('comma',
  input: 'comma.locale',
  output: 'comma',
  command: ['sh', '-c', 'mkdir -p "$1"; localedef -c -i "$0" "$1" 2>/dev/null; :', '@INPUT@', '@OUTPUT@'],
)

# Every formula compiles a kernel, so no test has more than about a hundred on a GPU, and the
# kernels on the CPU get only the tests of trees and of accuracy. A run is its name's suffix and its settings.
foreach v : every_variant
  name = v['name']
  on_cuda = v['backend'] == 'cuda'
  checker = static_library(f'formula-check-@name@', 'arguments.c', 'check.c',
    dependencies: [compiled_once[name], v['dependency']],
  )

  programs = {
    'random': {
      'sources': ['random.c'],
      'runs': on_cuda ? {
        '-1': {},
        '-2': {'env': {'TGBLAS_SEED': '1001'}},
        '-3': {'env': {'TGBLAS_SEED': '2001'}},
      } : {'': {}},
    },
    'accuracy': {'sources': ['powers.c', 'precision.c']},
    'geometries': {
      'sources': ['geometries.c', 'long_sum.c', 'passes.c'],
      'runs': {
        '-softmax': {'args': 'softmax_*'},
        '-sums': {'args': 'sums_*'},
        '-updates': {'args': 'update_*'},
      },
    },
  }
  if name != 'cpu'
    programs += {
      'language': {
        'sources': ['language.c'],
        'runs': {'': {'env': {'LOCPATH': meson.current_build_dir()}}},
      },
      'shapes': {'sources': ['shapes.c', 'types.c']},
      'limits': {'sources': ['ambiguity.c', 'refusals.c', 'stack.c']},
      'lifetime': {'sources': ['lifetime.c']},
    }
  endif
  if name == 'host'
    programs += {
      'fuzz': {'sources': ['fuzz/mutate.c', 'fuzz/target.c']},
      'traps': {'sources': ['traps.c']},
    }
  endif

  foreach job, program : programs
    exe = executable(f'formulas-@job@-@name@', program['sources'],
      c_args: '-DFOLDER="@0@"'.format(meson.current_source_dir() / 'fuzz'),
      link_with: [job == 'lifetime' ? [] : checker, formula_trees],
      dependencies: [job == 'lifetime' ? [] : compiled_once[name], v['dependency']],
    )
    foreach suffix, run : program.get('runs', {'': {}})
      test(f'formulas-@job@@suffix@-@name@', exe,
        args: run.get('args', []),
        env: run.get('env', {}),
        suite: v['backend'],
        depends: [v['depends'], comma],
        timeout: 300,
      )
    endforeach
  endforeach
endforeach
