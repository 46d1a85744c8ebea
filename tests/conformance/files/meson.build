foreach name : ['paths', 'reading', 'listing', 'finding', 'searching',
                'watching', 'writing', 'editing', 'entries',
                'order', 'tree_watching', 'copying', 'applying', 'matching']
  conformance_groups += {'files_' + name: files(name + '.c')}
endforeach
