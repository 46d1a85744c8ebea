foreach name : ['paths', 'reading', 'listing', 'watching', 'writing', 'editing', 'entries',
                'order', 'applying', 'matching']
  conformance_groups += {'files_' + name: files(name + '.c')}
endforeach
