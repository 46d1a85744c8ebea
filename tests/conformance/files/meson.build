foreach name : ['paths', 'reading', 'listing', 'watching', 'writing', 'editing', 'entries']
  conformance_groups += {'files_' + name: files(name + '.c')}
endforeach
