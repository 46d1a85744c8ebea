foreach provider : ['local', 'delayed', 'remote']
  subdir(provider)
endforeach
